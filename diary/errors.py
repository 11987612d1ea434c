class DiaryError(Exception):
    """Something the user can put right; the message is written for them."""
