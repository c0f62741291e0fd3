"""The HTML pages of `eval` and `report`: each has a folder, and `shared/` serves both."""
