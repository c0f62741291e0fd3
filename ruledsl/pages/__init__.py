"""An evaluation as one web page."""
