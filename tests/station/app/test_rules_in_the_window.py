from PyQt6.QtCore import Qt

from station.ui.widgets import TickList
from tests.station.core.test_rules_in_force import MAIZE, edit, minimum, with_minimum


def test_an_edit_from_elsewhere_is_shown_and_never_saved_over(lab, window, operator):
    page = window.settings
    window.go_to(page)
    operator.wait()
    edit(lab, with_minimum(70))
    window.workspace.changed.emit()
    operator.wait()
    assert page.species.toPlainText() == with_minimum(70)
    page.species.appendPlainText(MAIZE)
    edit(lab, with_minimum(80))
    operator.click(page.save)
    assert (minimum(lab), minimum(lab, "Zea mays")) == (80, None)
    operator.submit()
    assert page.species.toPlainText() == with_minimum(80)


def test_a_packaged_value_is_offered(lab, window, operator, new_release):
    assert not window.rule_offers.isVisible()
    new_release(with_minimum(65))
    window.rule_offers.look()
    operator.wait()
    operator.click(window.rule_offers.button)
    operator.form.findChild(TickList).item(0).setCheckState(Qt.CheckState.Checked)
    operator.submit()
    assert minimum(lab) == 65 and not window.rule_offers.isVisible()
