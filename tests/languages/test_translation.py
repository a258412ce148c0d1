from string import Formatter

import numpy as np

from languages import catalogue, speaking, tr
from tests.languages import texts


def fields(text):
    return sorted((name, spec, conversion or "") for _, name, spec, conversion in Formatter().parse(text) if name)


def test_the_catalogue_has_each_text_with_its_fields():
    translated = catalogue("pt_BR")
    assert set(translated) == set(texts.marked()), "Run python -m tests.languages.texts"
    assert [text for text in translated if fields(text) != fields(translated[text])] == []


def test_numbers_get_decimal_commas_and_users_text_stays():
    with speaking("pt_BR"):
        assert tr("{name} (check)", name="Lot 3003.10 {x}") == "Lot 3003.10 {x} (testemunha)"
        assert tr("{a:,.1f} {b:.0%} {c}", a=1234.5, b=np.float32(0.5), c=0.25) == "1.234,5 50% 0,25"
    assert tr("{a:,.1f}", a=1234.5) == "1,234.5"
