"""What the scanner hands to the parser."""

import lark

# A token's kind is one of these, or else its own text: a bracket, a colon or a keyword.
ATOM, STRING, OPEN_STRING, COMMENT, END = "ATOM", "STRING", "OPEN_STRING", "COMMENT", "$END"
PUNCTUATION = ("(", ")", ":")


class Token(lark.Token):
    """Its place is always known, and it never spans lines."""

    __slots__ = ()
    start_pos: int  # counted in tokens, not characters
    line: int
    column: int
