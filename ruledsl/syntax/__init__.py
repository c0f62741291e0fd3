"""Text to tree and back: the AST, the parser, the printer."""
