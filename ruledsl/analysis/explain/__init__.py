"""Why a rule did not match."""
