"""Each chunk's people and things, weighed against each other and known again from the chunks before."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from engine.audio.features import AudioFeatures
from engine.scoring.evidence import Offsets
from engine.scoring.faces import project_mouths
from engine.scoring.voice import voice_over_time
from engine.series import smooth
from engine.sources.hypothesis import FURTHER_TURN, NAMELESS, Hypothesis, Identity, probability
from engine.sources.parts import motion_maps, part_boxes, part_field
from engine.sources.stitching import stitched
from engine.sources.talkers import find_talkers
from engine.sources.thing_tracker import ThingTracker
from engine.sources.things import Thing, find_things
from engine.vision.chunks import Chunk
from engine.vision.faces import CONFIDENT
from engine.vision.identities import IdentityTracker
from engine.vision.points import Points

EVEN_ODDS = 3.0  # the evidence at which a hypothesis is as likely a source as not
FOLLOWS_TALKER = 0.6  # the share of its time in which a face speaks, from which a thing is no source
BODY = np.array([-1.5, -0.2, 1.5, 3.0])  # added to a head's box, in its widths and heights


class Hypothesizer:
    """Takes a clip's chunks in order."""

    def __init__(self, audio: AudioFeatures, speech: np.ndarray, offsets: Offsets) -> None:
        self._audio, self._speech, self._offsets = audio, speech, offsets
        self._identify, self._things = IdentityTracker(), ThingTracker()

    def __call__(self, chunk: Chunk) -> list[Hypothesis]:
        heard_s = chunk.change_times_s + self._offsets(chunk.change_times_s)
        voice = voice_over_time(self._audio, heard_s)
        people, named, faint = self._people(chunk, voice), list[Hypothesis](), list[Hypothesis]()
        talking = np.max([np.zeros(len(chunk)), *(each.belief * each.seen for each in people)], axis=0)
        for points, still in zip(chunk.views, chunk.stills, strict=True):
            frames = points.frames
            if np.quantile((voice * talking)[frames], 0.05) > FOLLOWS_TALKER:
                continue  # anything found here would only follow a talker
            motion = motion_maps(chunk.motion[frames], chunk.rate_hz)
            found = find_things(
                points,
                heard_s[frames],
                chunk.rate_hz,
                self._audio,
                talking[frames],
                voice[frames].mean() > 0.5,
            )
            things = [_as_hypothesis(chunk, points, each, motion, voice * talking) for each in found]
            things = [each for each in things if not _given_to_person(each, people, voice)]
            things = stitched(things, chunk.rate_hz)
            clear = [each for each in things if each is things[0] or each.evidence > 0]
            named += self._things.identify(clear, still)
            faint += [each for each in things if each not in clear]
        claimed = np.max([np.zeros(len(chunk)), *(each.belief for each in named)], axis=0)
        people = [_giving_way(each, claimed, chunk.rate_hz) for each in people]
        return people + named + self._things.follow_silent(chunk, named) + faint

    def _people(self, chunk: Chunk, voice: np.ndarray) -> list[Hypothesis]:
        if not chunk.faces:
            return []
        faces = list(zip(self._identify(chunk.faces), chunk.faces, strict=True))
        mouths = project_mouths(chunk, faces, self._audio, self._speech)
        talkers, people = find_talkers(mouths, self._audio, self._speech, self._offsets, voice), []
        for person, on, gain, prior in zip(
            mouths.people.tolist(), talkers.on, talkers.gain, mouths.prior, strict=True
        ):
            boxes = np.full((len(chunk), 4), np.nan)
            for face in (own := [face for number, face in faces if number == person]):
                boxes[face.frames] = face.boxes
            evidence = float(on @ gain) + math.log(prior) + 2 * math.log(min(1, 2 * _while(on, voice)))
            belief = probability(evidence - EVEN_ODDS) * (on + 1e-3)
            is_doubtful = all(face.confidence < CONFIDENT for face in own)
            people.append(
                Hypothesis(Identity("face", person), boxes, on, evidence, belief, gain, doubtful=is_doubtful)
            )
        return people


def _as_hypothesis(
    chunk: Chunk, points: Points, thing: Thing, motion: np.ndarray, talking: np.ndarray
) -> Hypothesis:
    def over_chunk(values: np.ndarray, unseen: float = 0.0) -> np.ndarray:
        whole = np.full((len(chunk), *values.shape[1:]), unseen, np.float32)
        whole[points.frames] = values
        return whole

    field = part_field(points, thing.scores, motion)
    # Whatever keeps time with a talker's voice, from gestures to a listener's nods, only follows that talker.
    is_follower = _while(thing.on, talking[points.frames]) > FOLLOWS_TALKER
    evidence = np.minimum(thing.evidence, 0 if is_follower else np.inf)
    on = thing.on * (evidence > min(evidence.max() - 1e-3, FURTHER_TURN))
    # Something makes the sound, so even a poor match stays a fair guess in its turn.
    belief = probability(np.maximum(evidence, evidence / 2) - EVEN_ODDS) * (thing.on + 1e-3)
    return Hypothesis(
        NAMELESS,
        boxes=over_chunk(part_boxes(field, chunk.rate_hz), np.nan),
        on=over_chunk(on),
        evidence=float(evidence.max()),
        belief=over_chunk(belief),
        motion=over_chunk(thing.motion),
        field=over_chunk(field),
    )


def _given_to_person(thing: Hypothesis, people: list[Hypothesis], voice: np.ndarray) -> bool:
    """Under a voice, what moves on a head is that person's doing, and a talker's gestures are no source."""
    centres = (thing.boxes[:, :2] + thing.boxes[:, 2:]) / 2
    is_voice = _while(thing.on, voice) > 0.35
    for index, person in sorted(enumerate(people), key=lambda each: -each[1].evidence):
        sizes, seen = np.tile(person.boxes[:, 2:] - person.boxes[:, :2], 2), person.seen
        on_head, on_body = (
            _while(thing.on * seen, ((boxes[:, :2] < centres) & (centres < boxes[:, 2:])).all(axis=1)) > 0.5
            for boxes in (person.boxes, person.boxes + BODY * sizes)
        )
        # A doubtful face that comes and goes on a moving thing is more likely a look of that thing.
        is_shown = _while(thing.on, seen) > (0.8 if person.doubtful else 0.1)
        if on_head and is_shown and (is_voice or person.evidence > EVEN_ODDS):
            # The points speak for the person where the face was lost, or throughout if they match far better.
            stands_in = ~seen | (thing.evidence > max(0, 2 * person.evidence))
            people[index] = replace(
                person,
                boxes=np.where((stands_in & ~seen)[:, None], thing.boxes, person.boxes),
                on=np.maximum(person.on, thing.on * stands_in),
                evidence=max(person.evidence, thing.evidence),
                belief=np.maximum(person.belief, thing.belief * stands_in),
            )
            return True
        if on_body and is_voice and _while(thing.on, person.belief * seen) > 0.5:
            return True
    return False


def _giving_way(person: Hypothesis, claimed: np.ndarray, rate_hz: float) -> Hypothesis:
    """A turn ends where the lips stop matching and a thing is heard instead."""
    is_faint = smooth(person.motion, 0.15 * rate_hz) < _while(person.on, person.motion) / 2
    kept = 1 - claimed.clip(max=1) * is_faint
    return replace(person, on=person.on * kept, belief=person.belief * kept)


def _while(on: np.ndarray, series: np.ndarray) -> float:
    """The mean of a series while something is heard."""
    return float(np.average(series, weights=on + 1e-6))
