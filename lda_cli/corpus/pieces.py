"""What a run of characters between spaces splits into: words, and numbers that stand for whatever is not one."""

STOPPED, NUMBER, PUNCTUATION, UNKNOWN = range(4)
RESERVED = 4  # words are numbered from here

Piece = str | int
