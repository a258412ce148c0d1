"""The steps that a lot takes at the X-ray bench."""

from station.core.language import phrase
from station.core.lot_test import Step, Urgency

IMPORT = Step("import radiographs", phrase("Registered"), phrase("Next: import radiographs"), Urgency.OPTIONAL)
CONFIRM = Step(
    "confirm the sheets", phrase("Sheets to confirm"), phrase("Next: check and confirm the sheets"), Urgency.UNFINISHED
)
GRADE = Step("grade the seeds", phrase("Being graded"), phrase("Next: grade, then close grading"), Urgency.UNFINISHED)
