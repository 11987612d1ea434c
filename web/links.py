"""Paths for the command line to print. Whoever can open the data folder may have one."""

from diary.accounts import Accounts
from diary.store import Diary

FIRST_ACCOUNT = "/welcome"
PASSWORD_RESET = "/reset"
DEMO_LOGIN = "/demo"


def first_account_path(diary: Diary) -> str | None:
    """A one-time link that creates the first account. None once there is an account."""
    token = Accounts(diary).first_account_token()
    return None if token is None else f"{FIRST_ACCOUNT}/{token}"


def password_reset_path(diary: Diary, account_name: str) -> str:
    return f"{PASSWORD_RESET}/{Accounts(diary).password_reset_token(account_name)}"


def demo_login_path(diary: Diary) -> str:
    """A link that logs straight in. A diary that is not simulated refuses to give one."""
    return f"{DEMO_LOGIN}/{Accounts(diary).demo_token()}"
