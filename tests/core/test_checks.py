import pytest

from retrylab.core.checks import exception_test, listed, real_number


@pytest.mark.parametrize("value", [(), int, (KeyError, int), KeyError("an instance"), "KeyError"])
def test_only_exception_classes_or_a_function_can_test_an_error(value):
    with pytest.raises(TypeError, match="on must be exception classes"):
        exception_test("on", value)


def test_an_async_test_would_accept_every_error_and_is_refused():
    async def is_permanent(error):
        return False

    for test in (is_permanent, type("Judge", (), {"__call__": is_permanent})()):
        with pytest.raises(TypeError, match="on cannot be an async def"):
            exception_test("on", test)


@pytest.mark.parametrize("value", ["text", 5])
def test_text_is_not_a_list(value):
    with pytest.raises(TypeError, match="controls must be a list"):
        listed("controls", value)


def test_a_range_with_no_top_says_so():
    with pytest.raises(ValueError, match="finite and at least 1"):
        real_number("multiplier", 0, 1)
