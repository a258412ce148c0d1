import pytest

from station.core import settings
from station.core.errors import SettingsError


def test_loading_defaults_creates_nothing(data_folder):
    rules = settings.load_rules(data_folder).rules_for("Brachiaria brizantha")
    assert (rules.minimum_germination, rules.count_days) == (60, [7, 14, 21])
    assert not data_folder.exists()


@pytest.mark.parametrize(
    ("species", "minimum"),
    [
        ("brachiaria  BRIZANTHA cv. Marandu", 60),
        ("Urochloa brizantha", 60),
        ("Brachiaria brizanthoides", None),
        ("Beta vulgaris", None),
    ],
)
def test_species_match_word_for_word(data_folder, species, minimum):
    assert settings.load_rules(data_folder).rules_for(species).minimum_germination == minimum


def test_the_labs_file_overlays_the_defaults(tmp_path):
    text = '[species."Beta vulgaris"]\nminimum_germination = 80\n[schemes.four-grade."partially full"]\nsound = false'
    (tmp_path / "species.toml").write_text(text, encoding="utf-8-sig")
    loaded = settings.load_rules(tmp_path)
    assert loaded.rules_for("Beta vulgaris").count_days == [7, 14, 21]
    assert [grade.sound for grade in loaded.schemes["four-grade"].values()] == [True, False, False, False]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("station.toml", "[lab]\nnmae = 'x'", "lab.nmae: there is no such setting"),
        ("station.toml", "[lab\n", "line 1"),
        ("station.toml", "[tables]\ncode_page = 'klingon'", "klingon"),
        ("species.toml", "species = 3", "species"),
        ("species.toml", "[default]\ncount_days = [14, 7]", "must rise"),
        ("species.toml", "[species.x]\nminimum_germination = 0.6", "minimum_germination"),
        ("species.toml", "[species.x]\nscheme = 'other'", "not defined"),
        ("species.toml", "[schemes.four-grade.empty]\nkey = '1'", "same key"),
        ("species.toml", "[schemes.four-grade.empty]\naliases = ['Cheia']", "two grades"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(SettingsError, match=f"{name}.*{cause}"):
        settings.load_rules(tmp_path)
