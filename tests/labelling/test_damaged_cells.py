from goldcase.errors import BadInput
from goldcase.labelling import cells
from tests.fuzzing import damaged, survives


def test_damaged_label_cells(tmp_path):
    def read(path):
        try:
            cells.to_label({"escalation": "resolve", "required_actions": path.read_text(errors="replace")})
        except ValueError:
            raise BadInput("the importer names the row") from None

    text = 'refund order=[ORDER_1] amount=84.2 "why=a, b"; look\n{"tool": "look", "args": {"ids": [1, null]}}'
    survives(read, tmp_path / "cell", lambda chance: damaged(text, chance))
