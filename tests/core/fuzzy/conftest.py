import pytest

from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.tuning.fit import tune_knowledge_base


@pytest.fixture(scope="session")
def knowledge_base(small_project):
    return tune_knowledge_base(small_project.dataset, ExpertSettings())
