"""Signing in and signing up: see docs/teams.md."""

from config import variables
from config.settings.base import BASE_URL

SIGNUP_OPEN = variables.flag("SIGNUP_OPEN") if variables.text("SIGNUP_OPEN") else None

AUTH_USER_MODEL = "tenants.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "tenants.people.adapters.AccountAdapter"
ACCOUNT_FORMS = {
    "change_password": "tenants.people.forms.ChangePasswordForm",
    "login": "tenants.people.forms.SignInForm",
    "reset_password": "tenants.people.forms.ResetPasswordForm",
    "reset_password_from_key": "tenants.people.forms.SetPasswordFromLinkForm",
}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_RATE_LIMITS = {
    "login": "60/m/ip",
    "login_failed": "30/m/ip,5/5m/key,30/6h/key",  # Wrong two-factor codes count in the same way.
    "reset_password": "20/m/ip,5/h/key",
    "signup": "20/h/ip",
    "start_firm": "20/d/user",
}
# Munshi does not speak TLS, so an HTTPS address has a proxy before it, whose own address all visitors would share.
_usual_proxies = int(BASE_URL.startswith("https:"))
ALLAUTH_TRUSTED_PROXY_COUNT = variables.number("PROXY_COUNT") if variables.text("PROXY_COUNT") else _usual_proxies
# Attempts are counted here. In the database, every process sees them, and they outlast Redis and restarts.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "tenants_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 50_000},  # Past this Django drops live entries, and so forgets attempts.
    }
}

MFA_ADAPTER = "tenants.people.adapters.TwoFactorAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True  # allauth's own record of addresses is not used: see User.address_unproven.
MFA_TOTP_ISSUER = "Munshi"
MFA_TOTP_TOLERANCE = 1  # The codes on either side of the current one, for a slow hand or a phone's clock.
