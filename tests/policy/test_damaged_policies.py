from goldcase.policy import clauses
from tests.fuzzing import damaged, survives
from tests.helpers import CHECKOUT


def test_damaged_policies(tmp_path):
    def read(path):
        ids = [clause.id for clause in clauses.read(path).clauses]
        assert len(ids) == len(set(ids))

    text = (CHECKOUT / "data" / "policy" / "support.md").read_text()[:900]
    survives(read, tmp_path / "p.md", lambda chance: damaged(text, chance))
