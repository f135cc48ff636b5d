import time
from dataclasses import dataclass

import pyotp
import pytest

from harness.client import config
from harness.client.actors import Actor, sign_in, signed_in_as
from harness.instance.http import Client, ok

pytestmark = pytest.mark.since("0.12.0")

MFA = "/api/v1/auths/mfa"


@dataclass
class Enrolled:
    person: Actor
    totp: pyotp.TOTP
    used_code: str
    recovery_codes: list[str]
    client: Client

    def next_code(self):
        """Enrolment used up the current code. The server accepts one from the next 30 seconds too."""
        return self.totp.at(int(time.time()) + 30)


def challenge(person):
    return ok(sign_in(person.instance, person.email, person.password))


def answer(person, step, asked, **fields):
    form = {"challenge_token": asked["challenge_token"], **fields}
    return person.instance.anonymous().post(f"{MFA}/{step}", json=form)


def verify(person, code, **fields):
    return answer(person, "verify", challenge(person), code=code, **fields)


def enrol(person, asked):
    totp = pyotp.TOTP(ok(answer(person, "enroll/start", asked))["manual_key"])
    code = totp.now()
    done = ok(answer(person, "enroll/confirm", asked, code=code))
    return Enrolled(person, totp, code, done["recovery_codes"], person.instance.client(done.get("token", "-")))


@pytest.fixture
def person(instance, user):
    """Turning MFA on ends the owner's session too, so the server starts over after each of these tests."""
    config.change(instance.client(), "admin", ENABLE_MFA=True)
    return user


@pytest.fixture
def enrolled(person):
    return enrol(person, challenge(person))


def test_a_password_alone_leads_to_enrolment_and_not_to_a_session(instance, person):
    assert signed_in_as(person.client()) is None

    asked = sign_in(instance, person.email, person.password)

    assert asked.json()["next_step"] == "enroll"
    assert "token" not in {*asked.json(), *asked.cookies}
    assert signed_in_as(instance.client(asked.json()["challenge_token"])) is None
    enrolled = enrol(person, asked.json())
    assert signed_in_as(enrolled.client) == person.id
    status = enrolled.client.get(f"{MFA}/status").json()
    assert status == {"enabled": True, "required": True, "recovery_codes_remaining": 10}


def test_enrolment_takes_its_own_challenge_and_a_right_code(person):
    asked = challenge(person)
    totp = pyotp.TOTP(ok(answer(person, "enroll/start", asked))["manual_key"])
    made_up = {"challenge_token": f"{person.id}.made-up"}

    answers = [
        answer(person, "enroll/confirm", made_up, code=totp.now()),
        answer(person, "enroll/confirm", asked, code=totp.at(0)),
        answer(person, "enroll/confirm", asked, code=totp.now()),
    ]

    assert [(each.status_code, "token" in each.json()) for each in answers] == [(401, False), (401, False), (200, True)]


def test_there_are_no_recovery_codes_while_two_factor_sign_in_is_off(user):
    refused = user.signed_in_again().client().post(f"{MFA}/recovery/codes", json={"code": "123456"})

    assert (refused.status_code, refused.json()["detail"]) == (403, "MFA is disabled.")


def test_a_code_signs_in_once(instance, person, enrolled):
    code = enrolled.next_code()

    session = verify(person, code)

    assert signed_in_as(instance.client(session.json()["token"])) == person.id
    assert [verify(person, used).status_code for used in (code, enrolled.used_code)] == [401, 401]


def test_a_recovery_code_signs_in_once(instance, person, enrolled):
    code = enrolled.recovery_codes[0]

    session = verify(person, code, recovery=True)

    assert signed_in_as(instance.client(session.json()["token"])) == person.id
    assert verify(person, code, recovery=True).status_code == 401
    assert ok(enrolled.client.get(f"{MFA}/status"))["recovery_codes_remaining"] == 9


def test_five_wrong_codes_end_the_attempt(person, enrolled):
    asked = challenge(person)
    wrong = [answer(person, "verify", asked, code=enrolled.used_code).status_code for _ in range(5)]

    right = answer(person, "verify", asked, code=enrolled.next_code())

    assert (wrong, right.status_code) == ([401] * 5, 429)


def test_new_recovery_codes_replace_the_old_ones(person, enrolled):
    renewed = enrolled.client.post(f"{MFA}/recovery/codes", json={"code": enrolled.next_code()})

    assert signed_in_as(enrolled.client) is None
    assert verify(person, enrolled.recovery_codes[0], recovery=True).status_code == 401
    assert verify(person, renewed.json()["recovery_codes"][0], recovery=True).status_code == 200


def test_a_new_authenticator_replaces_the_old_one(person, enrolled):
    asked = enrolled.client.post(f"{MFA}/replace", json={"code": enrolled.recovery_codes[0], "recovery": True})
    replacement = enrol(person, asked.json())

    assert signed_in_as(enrolled.client) is None
    assert verify(person, enrolled.next_code()).status_code == 401
    assert verify(person, replacement.next_code()).status_code == 200


def test_a_challenge_in_a_cookie_is_handed_to_the_own_origin_only(instance, person):
    token = challenge(person)["challenge_token"]

    def fetch(origin):
        headers = {"Cookie": f"mfa_challenge={token}", "Origin": origin}
        return instance.anonymous().post(f"{MFA}/challenge", headers=headers)

    assert fetch("https://elsewhere.example").status_code == 403
    assert fetch(instance.base_url).json()["challenge_token"] == token


@pytest.mark.slow
def test_the_reset_command_gives_a_token_for_a_new_enrolment(instance, person, enrolled):
    status, output = instance.server.command("mfa", "reset", person.email, "--reason", "Lost the phone")

    assert status == 0, output
    token = output.partition("Recovery token")[2].splitlines()[1]
    assert signed_in_as(enrolled.client) is None
    asked = challenge(person)
    assert asked["next_step"] == "recover"
    assert answer(person, "recover", asked, reset_token=token[::-1]).status_code == 401
    again = enrol(person, ok(answer(person, "recover", asked, reset_token=token)))
    assert signed_in_as(again.client) == person.id
