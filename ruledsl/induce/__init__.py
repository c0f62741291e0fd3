"""Examples to a tree, one method a module."""
