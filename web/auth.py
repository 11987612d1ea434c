"""Logging in and out. Every route needs a login unless it is named here as public."""

from flask import Blueprint, Flask, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_login import LoginManager, UserMixin, current_user, login_user

from diary.accounts import MAX_NAME_LENGTH, MIN_PASSWORD_LENGTH, Account, Purpose
from diary.errors import DiaryError
from web import links
from web.context import current_accounts

_PUBLIC = {"static", "auth.login", "auth.first_account", "auth.reset_password", "auth.demo_login"}
_FAILED_LOGINS = "5 per minute; 30 per hour"

blueprint = Blueprint("auth", __name__)


class _User(UserMixin):  # type: ignore[misc]
    def __init__(self, account: Account) -> None:
        self.account = account
        self.id = account.login_key


def install(app: Flask) -> None:
    LoginManager(app).user_loader(_load_user)
    app.before_request(_require_login)
    app.register_blueprint(blueprint)
    app.jinja_env.globals.update(
        max_name_length=MAX_NAME_LENGTH, min_password_length=MIN_PASSWORD_LENGTH
    )
    limiter = Limiter(get_remote_address, app=app, storage_uri="memory://")
    limit_failures = limiter.limit(
        _FAILED_LOGINS, methods=["POST"], deduct_when=lambda response: response.status_code == 401
    )
    app.view_functions["auth.login"] = limit_failures(login)


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> ResponseReturnValue:
    if request.method != "POST":
        if current_user.is_authenticated:
            return redirect(url_for("pages.home"))
        return render_template("login.html")
    account = current_accounts().authenticate(request.form["name"], request.form["password"])
    if account is None:
        return render_template("login.html", error="That name and password do not match."), 401
    return _enter(account)


@blueprint.post("/logout")
def logout() -> ResponseReturnValue:
    current_accounts().end_sessions(current_user.account)
    session.clear()
    return redirect(url_for("auth.login"))


@blueprint.route(f"{links.FIRST_ACCOUNT}/<token>", methods=["GET", "POST"])
def first_account(token: str) -> ResponseReturnValue:
    accounts = current_accounts()
    if not accounts.link_is_valid(Purpose.FIRST_ACCOUNT, token):
        abort(410)
    if request.method != "POST":
        return render_template("first_account.html")
    try:
        return _enter(accounts.create_first(token, request.form["name"], _new_password()))
    except DiaryError as error:
        return render_template("first_account.html", error=error), 422


@blueprint.route(f"{links.PASSWORD_RESET}/<token>", methods=["GET", "POST"])
def reset_password(token: str) -> ResponseReturnValue:
    accounts = current_accounts()
    if not accounts.link_is_valid(Purpose.PASSWORD_RESET, token):
        abort(410)
    if request.method != "POST":
        return render_template("reset_password.html")
    try:
        return _enter(accounts.reset_password(token, _new_password()))
    except DiaryError as error:
        return render_template("reset_password.html", error=error), 422


@blueprint.get(f"{links.DEMO_LOGIN}/<token>")
def demo_login(token: str) -> ResponseReturnValue:
    return _enter(current_accounts().demo_account(token) or abort(410))


def _load_user(login_key: str) -> _User | None:
    account = current_accounts().by_login_key(login_key)
    return None if account is None else _User(account)


def _require_login() -> ResponseReturnValue | None:
    if request.endpoint is None or request.endpoint in _PUBLIC or current_user.is_authenticated:
        return None
    # Kept in the signed cookie, not the address, so no link can send a login somewhere else.
    if request.method == "GET" and request.endpoint != "pages.picture":
        session["wanted_path"] = request.path
    return redirect(url_for("auth.login"))


def _new_password() -> str:
    if request.form["password"] != request.form["repeat"]:
        raise DiaryError("The two passwords are not the same.")
    return request.form["password"]


def _enter(account: Account) -> ResponseReturnValue:
    # Only a password login resumes: a printed link may open a diary that was made anew.
    wanted_path = session.get("wanted_path") if request.endpoint == "auth.login" else None
    session.clear()
    login_user(_User(account))
    return redirect(wanted_path or url_for("pages.home"))
