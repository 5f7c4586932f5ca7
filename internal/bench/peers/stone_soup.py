"""Stone Soup's JPDA and GM-PHD trackers, given the true rates.

Usage: stone_soup.py jpda|phd SCANS.csv PARAMETERS, where the last is a JSON object with kish's names.
It prints the CPU time of the tracking alone, and each estimate as time, x and y.
"""

import json
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np
from stonesoup.dataassociator.neighbour import GNNWith2DAssignment
from stonesoup.dataassociator.probability import JPDAwithEHM2
from stonesoup.deleter.time import UpdateTimeStepsDeleter
from stonesoup.hypothesiser.distance import DistanceHypothesiser
from stonesoup.hypothesiser.gaussianmixture import GaussianMixtureHypothesiser
from stonesoup.hypothesiser.probability import PDAHypothesiser
from stonesoup.initiator.simple import MultiMeasurementInitiator
from stonesoup.measures import Mahalanobis
from stonesoup.mixturereducer.gaussianmixture import GaussianMixtureReducer
from stonesoup.models.measurement.linear import LinearGaussian
from stonesoup.models.transition.linear import CombinedLinearGaussianTransitionModel, ConstantVelocity
from stonesoup.predictor.kalman import KalmanPredictor
from stonesoup.tracker.pointprocess import PointProcessMultiTargetTracker
from stonesoup.tracker.simple import MultiTargetMixtureTracker
from stonesoup.types.detection import Detection
from stonesoup.types.state import GaussianState, TaggedWeightedGaussianState
from stonesoup.updater.kalman import KalmanUpdater
from stonesoup.updater.pointprocess import PHDUpdater

type Scans = list[tuple[datetime, set[Detection]]]
type Estimates = Iterator[tuple[datetime, GaussianState]]

START = datetime(2000, 1, 1, tzinfo=UTC)


class Scene:
    """The models that both trackers share. A state is x, vx, y and vy."""

    def __init__(self, parameters: dict[str, float]) -> None:
        self.p = parameters
        self.sensor = LinearGaussian(ndim_state=4, mapping=(0, 2), noise_covar=np.eye(2) * self.p["obs_sd"] ** 2)
        self.predictor = KalmanPredictor(CombinedLinearGaussianTransitionModel([ConstantVelocity(self.p["q"])] * 2))
        self.updater = KalmanUpdater(self.sensor)
        self.clutter = self.p["clutter"] / self.p["area"]

    def read(self, path: str) -> Scans:
        scans: dict[datetime, set[Detection]] = {}
        for t, x, y in np.loadtxt(path, delimiter=",", skiprows=1):
            now = START + timedelta(seconds=t)
            scans.setdefault(now, set()).add(Detection([x, y], timestamp=now, measurement_model=self.sensor))
        return list(scans.items())

    def gate(self, distance: float) -> DistanceHypothesiser:
        return DistanceHypothesiser(self.predictor, self.updater, Mahalanobis(), missed_distance=distance)

    def jpda(self, scans: Scans) -> Estimates:
        """EHM2 gives JPDA's exact weights without listing the joint events, so it is the fastest form."""
        weigh = PDAHypothesiser(self.predictor, self.updater, self.clutter, self.p["detection"], prob_gate=0.999)
        initiator = MultiMeasurementInitiator(
            prior_state=GaussianState(np.zeros(4), np.diag([0, 1, 0, 1]) * self.p["vel_sd"] ** 2),
            deleter=UpdateTimeStepsDeleter(1),
            data_associator=GNNWith2DAssignment(self.gate(3)),
            updater=self.updater,
            measurement_model=self.sensor,
            min_points=3,
        )
        tracker = MultiTargetMixtureTracker(
            initiator=initiator,
            deleter=UpdateTimeStepsDeleter(3),
            detector=scans,
            data_associator=JPDAwithEHM2(weigh),
            updater=self.updater,
        )
        for now, tracks in tracker:
            yield from ((now, track.state) for track in tracks)

    def phd(self, scans: Scans) -> Estimates:
        side, speed = self.p["area"] ** 0.5, self.p["vel_sd"]
        birth = TaggedWeightedGaussianState(
            state_vector=[side / 2, 0, side / 2, 0],
            covar=np.diag([side**2 / 12, speed**2] * 2),
            weight=self.p["births"],
            tag=TaggedWeightedGaussianState.BIRTH,
            timestamp=START,
        )
        tracker = PointProcessMultiTargetTracker(
            detector=scans,
            hypothesiser=GaussianMixtureHypothesiser(self.gate(4), order_by_detection=True),
            updater=PHDUpdater(
                self.updater,
                clutter_spatial_density=self.clutter,
                prob_detection=self.p["detection"],
                prob_survival=self.p["survival"],
            ),
            reducer=GaussianMixtureReducer(prune_threshold=1e-3, merge_threshold=4),
            birth_component=birth,
            extraction_threshold=0.5,
        )
        for now, _ in tracker:
            yield from ((now, state) for state in tracker.extracted_target_states)


def main() -> None:
    scene = Scene(json.loads(sys.argv[3]))
    estimates = {"jpda": scene.jpda, "phd": scene.phd}[sys.argv[1]](scene.read(sys.argv[2]))
    began = time.process_time()
    rows = [[(now - START).total_seconds(), float(s.mean[0, 0]), float(s.mean[2, 0])] for now, s in estimates]
    json.dump({"seconds": time.process_time() - began, "estimates": rows}, sys.stdout)


if __name__ == "__main__":
    main()
