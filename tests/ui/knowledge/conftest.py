import pytest

from daypart.ui.state.forecaster_controller import TUNING_JOB


@pytest.fixture
def knowledge_tab(window):
    return window.tabs.show_page("Knowledge")


@pytest.fixture
def tuning_requests(app_state, monkeypatch):
    """Record the tuning jobs that edits request, without running them."""
    requests, run = [], app_state.jobs.start_job

    def record_or_run(label, *args, **options):
        return requests.append(label) if label == TUNING_JOB else run(label, *args, **options)

    monkeypatch.setattr(app_state.jobs, "start_job", record_or_run)
    return requests


@pytest.fixture
def error_messages(app_state):
    messages = []
    app_state.error_reported.disconnect()
    app_state.error_reported.connect(messages.append)
    return messages
