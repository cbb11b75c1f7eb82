import pytest

from murunner.java.failures import cause_of, kill_reason
from murunner.model import Cause


@pytest.mark.parametrize(
    ("thrown", "cause"),
    [
        ("java.lang.AssertionError: expected:<1> but was:<2>", Cause.ASSERTION),
        ("org.junit.ComparisonFailure: expected:<a> but was:<b>", Cause.ASSERTION),
        ("org.opentest4j.MultipleFailuresError: Multiple Failures", Cause.ASSERTION),
        ("org.mockito.exceptions.verification.WantedButNotInvoked:", Cause.ASSERTION),
        ("java.lang.IllegalStateException: AssertionError", Cause.ERROR),
        ("java.lang.NullPointerException", Cause.ERROR),
    ],
)
def test_a_kill_is_by_assertion_only_if_a_check_of_the_test_failed(thrown, cause):
    assert cause_of(kill_reason("demo.ATest#adds", f"{thrown}\n\tat demo.ATest.adds")) is cause
