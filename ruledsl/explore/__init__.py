"""Finding out what a log holds, before anyone has labelled it."""
