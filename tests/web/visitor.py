import re

from web.links import first_account_path

NAME = "Owner"
PASSWORD = "plenty of letters"


class Visitor:
    """A browser without a screen: it keeps cookies and fills in forms."""

    def __init__(self, app):
        self.client = app.test_client()

    def get(self, path):
        return self.client.get(path, follow_redirects=True, buffered=True)

    def submit(self, path, form_at=None, **fields):
        token = re.search(r'name="csrf_token" value="(.+?)"', self.get(form_at or path).text)[1]
        return self.client.post(path, data={"csrf_token": token, **fields})

    def create_account(self, diary):
        return self.submit(first_account_path(diary), name=NAME, password=PASSWORD, repeat=PASSWORD)

    def log_in(self, name=NAME, password=PASSWORD):
        return self.submit("/login", name=name, password=password)

    @property
    def logged_in(self):
        return self.get("/").request.path != "/login"
