"""Who sees what. Pages get their records from here, and so cannot skip the check."""

from uuid import UUID

from flask import abort
from flask_login import current_user

from diary.accounts import OWNER, Account
from diary.records import Capture, Episode, Participant
from web.context import current_diary


def may_see(account: Account, participant: Participant) -> bool:
    return account.role == OWNER


def visible_participants() -> list[Participant]:
    return [p for p in current_diary().participants() if may_see(current_user.account, p)]


def get_participant(participant_id: UUID) -> Participant:
    """Forbidden looks the same as absent, so an address cannot show who takes part."""
    participant = current_diary().participant_by_id(participant_id)
    if participant is None or not may_see(current_user.account, participant):
        abort(404)
    return participant


def get_episode(episode_id: UUID) -> tuple[Participant, Episode]:
    episode = current_diary().episode(episode_id) or abort(404)
    return get_participant(episode.participant_id), episode


def get_capture(capture_id: UUID) -> Capture:
    capture = current_diary().capture(capture_id) or abort(404)
    get_participant(capture.participant_id)
    return capture
