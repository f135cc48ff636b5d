"""The sign-in and sign-up screen."""

from playwright.sync_api import Page

# What a page throws for a call that is refused as its session ends: before it has dropped the token, and after.
REFUSED = "Invalid token|Not authenticated"


class AuthPage:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.name = page.get_by_placeholder("Enter Your Full Name")
        self.email = page.get_by_placeholder("Enter Your Email")
        self.password = page.get_by_placeholder("Enter Your Password")
        self.sign_in_button = page.get_by_role("button", name="Sign in", exact=True)
        self.sign_up_link = page.get_by_role("button", name="Sign up", exact=True)

    @property
    def token(self) -> str | None:
        """The session that this browser holds."""
        token: str | None = self.page.evaluate("localStorage.getItem('token')")
        return token

    def sign_in(self, email: str, password: str) -> None:
        self.email.fill(email)
        self.password.fill(password)
        self.sign_in_button.click()

    def sign_up(self, name: str, email: str, password: str, button: str = "Create Account") -> None:
        """Fill in and send the sign-up form, which has to be open."""
        self.name.fill(name)
        self.email.fill(email)
        self.password.fill(password)
        self.page.get_by_role("button", name=button).click()
