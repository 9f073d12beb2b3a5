"""Each chunk's people and things, weighed against each other and known again from the chunks before."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from engine.audio.features import AudioFeatures
from engine.scoring.evidence import Offsets
from engine.scoring.faces import project_mouths
from engine.scoring.voice import voice_over_time
from engine.sources.hypothesis import Hypothesis, Identity, probability
from engine.sources.parts import motion_maps, part_boxes, part_field
from engine.sources.talkers import find_talkers
from engine.sources.things import Thing, find_things
from engine.vision.appearance import SAME_DISTANCE, describe_regions, distance
from engine.vision.chunks import Chunk
from engine.vision.identities import REMEMBERED, IdentityTracker
from engine.vision.points import Points

EVEN_ODDS = 3.0  # the evidence at which a hypothesis is as likely a source as not
BODY = np.array([-1.5, -0.2, 1.5, 3.0])  # added to a head's box, in its widths and heights


@dataclass(eq=False)
class _KnownThing:
    """`box` is where it was in the last frame of the chunk before; NaN if it was not there."""

    appearance: np.ndarray
    box: np.ndarray


class Hypothesizer:
    """Takes a clip's chunks in order."""

    def __init__(self, audio: AudioFeatures, speech: np.ndarray, offsets: Offsets) -> None:
        self._audio, self._speech, self._offsets = audio, speech, offsets
        self._identify, self._numbers = IdentityTracker(), itertools.count()
        self._things: dict[Identity, _KnownThing] = {}

    def __call__(self, chunk: Chunk) -> list[Hypothesis]:
        heard_s = chunk.change_times_s + self._offsets(chunk.change_times_s)
        voice = voice_over_time(self._audio, heard_s)
        people, things = self._people(chunk, voice), list[Hypothesis]()
        unmet = dict(self._things)
        talking = np.max([np.zeros(len(chunk)), *(each.belief for each in people)], axis=0)
        for points, picture in zip(chunk.views, chunk.pictures, strict=True):
            motion = motion_maps(chunk.motion[points.frames], chunk.rate_hz)
            own_s, own_talking = heard_s[points.frames], talking[points.frames]
            for rank, thing in enumerate(find_things(points, own_s, chunk.rate_hz, self._audio, own_talking)):
                found = _as_hypothesis(chunk, points, thing, motion, voice)
                if not _given_to_person(found, people, voice) and (rank == 0 or found.evidence > 0):
                    things.append(self._identified(found, picture, points, unmet))
        silent = [
            each for identity, known in unmet.items() if (each := _followed(chunk, identity, known.box))
        ]
        for known in self._things.values():
            known.box = np.full(4, np.nan)
        for each in things + silent:
            self._things[each.identity].box = each.boxes[-1]
        self._things = dict(list(self._things.items())[-REMEMBERED:])
        return people + things + silent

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
            for face in (face for number, face in faces if number == person):
                boxes[face.frames] = face.boxes
            evidence = float(on @ gain) + math.log(prior) + math.log(2 * _while(on, voice))
            belief = probability(evidence - EVEN_ODDS) * (on + 1e-3)
            people.append(Hypothesis(Identity("face", person), boxes, on, evidence, belief, gain))
        return people

    def _identified(
        self, found: Hypothesis, picture: np.ndarray, points: Points, unmet: dict[Identity, _KnownThing]
    ) -> Hypothesis:
        """The thing that was just there, or else the best lookalike that is not known to be elsewhere."""
        box_px = found.boxes[points.frames[len(points.frames) // 2]] * np.tile(picture.shape[1::-1], 2)
        appearance, first = describe_regions(picture, box_px[None]), found.boxes[0]

        def cost(known: _KnownThing) -> float:
            if np.isfinite([known.box, first]).all():
                return 0 if _overlap(known.box, first) else 1
            return distance(known.appearance, appearance)

        costs = {identity: cost(known) for identity, known in unmet.items()}
        identity = min(costs, key=costs.__getitem__, default=None)
        if identity is None or costs[identity] > SAME_DISTANCE:
            identity = Identity("object", next(self._numbers))
        unmet.pop(identity, None)
        self._things.pop(identity, None)
        self._things[identity] = _KnownThing(appearance, first)
        return replace(found, identity=identity)


def _as_hypothesis(
    chunk: Chunk, points: Points, thing: Thing, motion: np.ndarray, voice: np.ndarray
) -> Hypothesis:
    def over_chunk(values: np.ndarray, unseen: float = 0.0) -> np.ndarray:
        whole = np.full((len(chunk), *values.shape[1:]), unseen, np.float32)
        whole[points.frames] = values
        return whole

    field = part_field(points, thing.scores, motion)
    evidence = thing.evidence + math.log(min(1, 2 * (1 - _while(thing.on, voice[points.frames]))))
    # Once it is known to be a source, a further turn needs less proof.
    on = thing.on * (evidence > min(evidence.max() - 1e-3, 1))
    belief = probability(evidence - EVEN_ODDS) * (thing.on + 1e-3)
    boxes = over_chunk(part_boxes(field, chunk.rate_hz), np.nan)
    own = (
        over_chunk(on),
        float(evidence.max()),
        over_chunk(belief),
        over_chunk(thing.motion),
        over_chunk(field),
    )
    return Hypothesis(Identity("object", -1), boxes, *own)


def _given_to_person(thing: Hypothesis, people: list[Hypothesis], voice: np.ndarray) -> bool:
    """Under a voice, what moves on a head is that person's doing, and a talker's gestures are no source."""
    centres = (thing.boxes[:, :2] + thing.boxes[:, 2:]) / 2
    is_voice = _while(thing.on, voice) > 0.5
    for index, person in sorted(enumerate(people), key=lambda each: -each[1].evidence):
        sizes = np.tile(person.boxes[:, 2:] - person.boxes[:, :2], 2)
        on_head, on_body = (
            _while(thing.on, ((boxes[:, :2] < centres) & (centres < boxes[:, 2:])).all(axis=1)) > 0.5
            for boxes in (person.boxes, person.boxes + BODY * sizes)
        )
        if on_body and is_voice and _while(thing.on, person.belief) > 0.5:
            return True
        if on_head and (is_voice or person.evidence > EVEN_ODDS):
            if thing.evidence > person.evidence:
                on, belief = np.maximum(person.on, thing.on), np.maximum(person.belief, thing.belief)
                people[index] = replace(person, on=on, evidence=thing.evidence, belief=belief)
            return True
    return False


def _followed(chunk: Chunk, identity: Identity, box: np.ndarray) -> Hypothesis | None:
    """A thing that is silent in this chunk goes with the points that start in its box."""
    points = next((each for each in chunk.views if each.frames[0] == 0), None)
    if points is None or chunk.cuts[0] or np.isnan(box).any():
        return None
    paths = points.paths_px.astype(np.float32) / chunk.size_px
    inside = ((box[:2] < paths[:, 0]) & (paths[:, 0] < box[2:])).all(axis=1)
    boxes, nothing = np.full((len(chunk), 4), np.nan), np.zeros(len(chunk))
    boxes[points.frames] = box + (
        np.tile(np.median(paths[inside] - paths[inside, :1], axis=0), 2) if inside.any() else 0
    )
    return Hypothesis(identity, boxes, nothing, -np.inf, nothing, nothing)


def _while(on: np.ndarray, series: np.ndarray) -> float:
    """The mean of a series while something is heard."""
    return float(np.average(series, weights=on + 1e-6))


def _overlap(one: np.ndarray, other: np.ndarray) -> bool:
    return bool((one[:2] < other[2:]).all() and (other[:2] < one[2:]).all())
