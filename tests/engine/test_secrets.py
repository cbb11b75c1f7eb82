import os
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.engine.secrets import redactor


@pytest.mark.parametrize(
    ("environment", "text", "shown"),
    [
        ({"API_TOKEN": "s3.*", "MYSQL_PWD": "hunt"}, "s3.* s3xx hunt", "[$API_TOKEN] s3xx [$MYSQL_PWD]"),
        ({"CI": "true", "HOST": "db.example"}, "true db.example", "true [$HOST]"),
        ({"JAVA_HOME": "/opt/jdk-17", "PWD": "/srv/shop"}, "/opt/jdk-17 /srv/shop", "/opt/jdk-17 /srv/shop"),
        ({"MAVEN_OPTS": "-Xmx1g -Ddb.password=hunter2 -Da.user=anna"}, "anna hunter2", "anna [hidden]"),
        ({"OPTS": '-DargLine=-Dapi.key="two words" -Dauth=true'}, "two words, true", "[hidden], true"),
        ({"DATABASE": "jdbc:h2:shop?password=hunter2&ssl=none"}, "hunter2 none", "[hidden] none"),
        ({"DATABASE": "password=hunter2,port=1"}, "hunter2", "[hidden]"),
        (
            {"OPTS": "-DprojectKey=com.example.shop key=None"},
            "com.example.shop.A None",
            "com.example.shop.A None",
        ),
        ({"KEY": "/no/such/file"}, "/no/such/file", "[$KEY]"),
        ({"KEY_FILE": __file__}, f"{__file__}:3 {__file__[:-3]}", f"{__file__}:3 {__file__[:-3]}"),
        ({"KEY": "abcd", "LONG_KEY": "abcdef"}, "abcdef abcd", "[$LONG_KEY] [$KEY]"),
        ({"TOKEN": "abcdef", "KEY": "TOKEN"}, "abcdef", "[$TOKEN]"),
        ({"KEY": "first-line\nsecond-line\n"}, "> first-line\r\n> second-line", "> [$KEY]\r\n> [$KEY]"),
    ],
)
def test_environment_values_are_hidden_unless_they_are_harmless(environment, text, shown):
    with mock.patch.dict(os.environ, environment, clear=True):
        assert redactor()(text) == shown


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text("ab.\\(", max_size=4), max_size=3), st.text("ab.\\(", max_size=3))
def test_no_credential_is_left_in_a_text(credentials, between):
    shown = redactor(credentials)(between.join(credentials))
    assert not any(credential in shown for credential in filter(None, credentials))


def test_a_secret_is_hidden_though_its_line_was_cut_short(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "0123456789abcdef" * 30)
    assert redactor()("expected: " + "0123456789abcdef" * 10) == "expected: [$DEPLOY_TOKEN]"
