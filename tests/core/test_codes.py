import pytest

from retrylab import Code


@pytest.mark.parametrize("value", ["UNAVAILABLE", "unavailable", " Unavailable ", 14, "14"])
def test_by_name_in_any_case_or_by_number(value):
    assert Code(value) is Code.UNAVAILABLE


def test_numbers_and_http_statuses():
    assert {code.value: (code.number, code.http_status) for code in Code} == {
        "OK": (0, 200),
        "CANCELLED": (1, 499),
        "UNKNOWN": (2, 500),
        "INVALID_ARGUMENT": (3, 400),
        "DEADLINE_EXCEEDED": (4, 504),
        "NOT_FOUND": (5, 404),
        "ALREADY_EXISTS": (6, 409),
        "PERMISSION_DENIED": (7, 403),
        "RESOURCE_EXHAUSTED": (8, 429),
        "FAILED_PRECONDITION": (9, 400),
        "ABORTED": (10, 409),
        "OUT_OF_RANGE": (11, 400),
        "UNIMPLEMENTED": (12, 501),
        "INTERNAL": (13, 500),
        "UNAVAILABLE": (14, 503),
        "DATA_LOSS": (15, 500),
        "UNAUTHENTICATED": (16, 401),
    }


@pytest.mark.parametrize(
    ("statuses", "code"),
    [
        ([200, 204, 299], "OK"),
        ([400], "INVALID_ARGUMENT"),
        ([401], "UNAUTHENTICATED"),
        ([403], "PERMISSION_DENIED"),
        ([404], "NOT_FOUND"),
        ([409], "ABORTED"),
        ([416], "OUT_OF_RANGE"),
        ([429], "RESOURCE_EXHAUSTED"),
        ([499], "CANCELLED"),
        ([408, 418], "FAILED_PRECONDITION"),
        ([501], "UNIMPLEMENTED"),
        ([503], "UNAVAILABLE"),
        ([504], "DEADLINE_EXCEEDED"),
        ([500, 502, 599], "INTERNAL"),
        ([100, 302, 600], "UNKNOWN"),
    ],
)
def test_from_http(statuses, code):
    assert {Code.from_http(status) for status in statuses} == {code}


@pytest.mark.parametrize(
    ("value", "advice"),
    [
        ("UNAVALIABLE", "Did you mean UNAVAILABLE"),
        (503, "As an HTTP status it means UNAVAILABLE"),
        (100, "As an HTTP status"),
        (17, "0 to 16"),
        (-1, "0 to 16"),
    ],
)
def test_unknown_code_comes_with_advice(value, advice):
    with pytest.raises(ValueError, match=advice):
        Code(value)


@pytest.mark.parametrize("value", [None, True, 14.0])
def test_wrong_type(value):
    with pytest.raises(TypeError, match="status name or number"):
        Code(value)
