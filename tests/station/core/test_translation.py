from string import Formatter

import numpy as np
import pytest

from drivers.errors import ReplyError
from drivers.messages import Message
from station.core.failures import explain
from station.core.language import figure, plural, speaking, tr
from station.core.numbers import parse_number
from tests import texts


def fields(text):
    return sorted((name, spec, conversion or "") for _, name, spec, conversion in Formatter().parse(text) if name)


def test_the_catalogue_has_each_text_with_its_fields():
    messages = [message for message in texts.catalogue() if message.id]
    assert {message.id for message in messages} == set(texts.marked()), "Run python -m tests.texts"
    assert [message.id for message in messages if not texts.is_translated(message)] == []
    singles = [message for message in messages if not message.pluralizable]
    assert [message.id for message in singles if fields(message.id) != fields(message.string)] == []


def test_a_noun_takes_the_form_that_its_language_has_for_the_number():
    assert [plural(count, "seed", "seeds") for count in (0, 1, 1200)] == ["0 seeds", "1 seed", "1,200 seeds"]
    with speaking("pt_BR"):
        assert [plural(count, "seed", "seeds") for count in (0, 1, 1200)] == [
            "0 semente",
            "1 semente",
            "1.200 sementes",
        ]


@pytest.mark.parametrize(("language", "written"), [("ja", "1,234.5"), ("de", "1.234,5"), ("fr", "1\u202f234,5")])
def test_each_language_has_its_own_marks(language, written):
    with speaking(language):
        assert figure(1234.5, ",.1f") == written


def test_a_drivers_error_is_translated_where_it_is_shown():
    error = ReplyError(Message("The PLC on {name} reports: {cause}.", name="stopped", cause=Message("stopped")))
    assert str(error) == "The PLC on stopped reports: stopped."
    with speaking("pt_BR"):
        assert explain(error).message == tr("{error}", error=error) == "O CLP em stopped informa: parada."


@pytest.mark.parametrize(
    ("text", "mark", "value"),
    [
        ("1,5", None, 1.5),
        ("−.5", None, -0.5),
        ("1.234,50", None, 1234.5),
        ("+1,234.0", None, 1234),
        ("1 234,5", None, 1234.5),
        ("2,5E-03", None, 0.0025),
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("-1.234.567", ",", -1234567),
        *((text, ".", None) for text in ("1,5", "12,34.5", "1.2.3", "nan", "inf", "1_0", "", "1e99", "5 g")),
    ],
)
def test_a_number_is_read_with_either_mark(text, mark, value):
    assert parse_number(text, mark) == value


def test_numbers_get_decimal_commas_and_users_text_stays():
    with speaking("pt_BR"):
        assert tr("{name} (check)", name="Lot 3003.10 {x}") == "Lot 3003.10 {x} (testemunha)"
        assert tr("{a:,.1f} {b:.0%} {c}", a=1234.5, b=np.float32(0.5), c=0.25) == "1.234,5 50% 0,25"
    assert tr("{a:,.1f}", a=1234.5) == "1,234.5"
