"""The Lark grammar, and the TextMate grammar for editors."""
