import pytest

from harness.fakes.identity.oidc import OpenIdProvider


@pytest.fixture
def provider(fake):
    return fake(OpenIdProvider)


@pytest.fixture
def server(package_instance_with, provider):
    """One server for most of this area, with everything turned on that only the environment can."""
    switches = [
        "BYPASS_MODEL_ACCESS_CONTROL",
        "ENABLE_OAUTH_BACKCHANNEL_LOGOUT",
        "ENABLE_OAUTH_TOKEN_EXCHANGE",
        "ENABLE_RAG_LOCAL_WEB_FETCH",
        "ENABLE_SCIM",
    ]
    scim = {"SCIM_TOKEN": "token-for-scim", "SCIM_AUTH_PROVIDER": "oidc"}
    return package_instance_with(provider.env | dict.fromkeys(switches, True) | scim)


@pytest.fixture
def strict_server(package_instance_with, provider):
    """A server that is set up for a provider that asks more of its clients."""
    return package_instance_with(
        provider.env
        | {
            "BYPASS_MODEL_ACCESS_CONTROL": True,
            "ENABLE_OAUTH_TOKEN_EXCHANGE": True,
            "OAUTH_CODE_CHALLENGE_METHOD": "S256",
            "OAUTH_SCOPES": "openid email profile offline_access",
            "OAUTH_TOKEN_ENDPOINT_AUTH_METHOD": "client_secret_basic",
            "OAUTH_TOKEN_EXCHANGE_TRUSTED_CLIENT_IDS": "mobile-app",
            "WEBUI_AUTH_SIGNOUT_REDIRECT_URL": f"{provider.url}/goodbye",
        }
    )


@pytest.fixture
def set_oauth(configure, server):
    return lambda **changes: configure("oauth", on=server, **changes)
