"""Every command, through every interface, under every role and none."""

import json
import re
import uuid
from contextlib import suppress
from queue import Queue

import pytest
from pydantic import TypeAdapter, ValidationError

from drivers.errors import HerbscreenError
from edge.daemon.client import Client
from edge.daemon.command_socket import command_socket
from edge.daemon.credentials import Credentials
from edge.mqtt.commands import CommandDesk
from edge.records.accounts import ROLES
from edge.station.actor import AccessError, Proof
from edge.station.commands.people import IssueToken
from edge.station.registry import commands_of, every_command
from edge.web.app import page_routes
from tests.support.console import serve
from tests.support.people import add_staff, as_person, password_of
from tests.support.station import POWDER_ONLY

PEOPLE = {"ada": "administrator", "rev": "reviewer", "op": "operator", "guest": "reader"}
ELSEWHERE = {"X-Forwarded-For": "192.0.2.7"}
# Written out here, so that a command's own `role` is not what it is tested against.
OPEN = {"user recover"}
OF_REVIEWERS = (
    r"lot (release|reject|reopen|void|amend|lab|withdraw)|method .*|.*activate|step back|reload"
)
OF_OPERATORS = r"screen|declare|calibrate .*|resume|lot open|collect"
SAMPLES = ("1", "herb", "genuine", "products", True, {}, [])


class ReachedError(HerbscreenError):
    """The door let it through."""


def least_role(name, kind):
    if not kind.changes or name in OPEN:
        return None
    if name.startswith("user "):
        return "reader" if name == "user password" else "administrator"
    if re.fullmatch(OF_REVIEWERS, name):
        return "reviewer"
    return (
        "operator"
        if re.fullmatch(OF_OPERATORS, name)
        else max(kind.role, "operator", key=ROLES.index)
    )


def is_allowed(name, kind, role, remote):
    least = least_role(name, kind) or ("reader" if remote else None)
    return least is None or (role is not None and ROLES.index(role) >= ROLES.index(least))


def fields_for(kind):
    def sample(field):
        for value in SAMPLES:
            with suppress(ValidationError):
                TypeAdapter(field.annotation).validate_python(value)
                return value
        raise AssertionError(f"Add a sample of {field.annotation}")

    return {name: sample(field) for name, field in kind.model_fields.items() if field.is_required()}


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("doors"), calibrated=False, **POWDER_ONLY) as served:
        add_staff(served.station.door, PEOPLE)
        yield served


@pytest.fixture(scope="module")
def tokens(console):
    issued = (IssueToken(account=f"{role} bot", given_role=role) for role in ROLES[:-1])
    return {
        each.given_role: console.station.door.execute(each, as_person("ada")).token
        for each in issued
    }


@pytest.fixture
def reaching(monkeypatch, console):
    def reach(*_):
        raise ReachedError("reached")

    for kind in every_command().values():
        if kind.interfaces:
            monkeypatch.setattr(kind, "run", reach)


def test_the_command_line(console, tokens, reaching, monkeypatch):
    monkeypatch.setattr(Credentials, "supply", lambda *_: False)
    shown = [(role, Proof(name, password_of(name))) for name, role in PEOPLE.items()]
    shown += [(role, Proof(token=token)) for role, token in tokens.items()]
    with command_socket(console.station.door), Client(console.station.config) as client:
        for role, client._credentials.proof in [*shown, (None, Proof()), (None, Proof("ada"))]:
            for name, kind in commands_of("cli").items():
                allowed = is_allowed(name, kind, role, remote=False)
                with pytest.raises(HerbscreenError, match="reached" if allowed else None) as said:
                    client.execute(kind(**fields_for(kind)))
                assert allowed != isinstance(said.value, AccessError), (name, role)


@pytest.mark.parametrize("place", [{}, ELSEWHERE])
def test_the_api(console, tokens, reaching, place):
    paths = console.http.get("/api/openapi.json").json()["paths"]
    ways = {way["operationId"]: (m, at) for at in paths for m, way in paths[at].items()}
    shown = [(role, (name, password_of(name)), {}) for name, role in PEOPLE.items()]
    shown += [(role, None, {"Authorization": f"Bearer {each}"}) for role, each in tokens.items()]
    for name, kind in commands_of("http").items():
        (method, path), fields = ways[name.replace(" ", "_")], fields_for(kind)
        given = {"json": fields} if method == "post" else {"params": fields}
        for role, auth, headers in [*shown, (None, None, {})]:
            reply = console.http.request(
                method, path.format_map(fields), auth=auth, headers=headers | place, **given
            )
            if is_allowed(name, kind, role, bool(place)):
                assert reply.json() == {"error": "reached"}, (name, role)
            else:
                assert reply.status_code == (403 if role else 401), (name, role)


def test_mqtt(console, tokens, reaching):
    replies = Queue()
    desk = CommandDesk(console.station.door, replies.put)
    desk.start()
    try:
        for name, kind in commands_of("mqtt").items():
            for role, token in [*tokens.items(), (None, None), (None, "hs_made-up")]:
                envelope = {"command": name, "id": uuid.uuid4().hex, "token": token}
                desk.submit(json.dumps(envelope | fields_for(kind)).encode(), retained=False)
                reply = replies.get(timeout=60)
                if is_allowed(name, kind, role, remote=True):
                    assert reply.summary == "reached", (name, role)
                else:
                    assert reply.error == "denied", (name, role)
    finally:
        desk.stop()


def test_no_page_opens_elsewhere_or_changes_anything_here_without_an_account(console):
    trail = console.station.records.trail
    head, fields = trail.head(), {"lot": "1", "account": "op", "assay": "herb", "label": "goji"}
    for route in page_routes():
        method = "POST" if "POST" in route.methods else "GET"
        if route.path not in ("/sign-out", "/session"):
            reply = console.http.request(method, route.path, headers=ELSEWHERE)
            assert reply.status_code == 401, route.path
        if method == "POST":
            console.http.post(route.path, json=fields)
    assert console.http.get("/metrics", headers=ELSEWHERE).status_code == 401
    assert trail.head() == head


def test_what_needs_no_account_changes_nothing(console):
    station = console.station
    head = station.records.trail.head()
    for kind in every_command().values():
        if kind.interfaces and not kind.changes:
            with suppress(HerbscreenError):
                station.do(kind(**fields_for(kind)))
    assert station.records.trail.head() == head
