"""The diary that the running application serves."""

from flask import current_app

from diary.accounts import Accounts
from diary.store import Diary


def current_diary() -> Diary:
    diary: Diary = current_app.extensions["diary"]
    return diary


def current_accounts() -> Accounts:
    return Accounts(current_diary())
