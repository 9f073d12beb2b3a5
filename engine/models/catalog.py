"""Each pretrained model, pinned to the checksums of its files."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ModelFile:
    name: str
    size_bytes: int
    sha256: str


@dataclass(frozen=True)
class Model:
    """A model on the Hugging Face hub. The first of `files` holds its weights.

    `subfolder` is where its files lie within SOUNDSIGHT_MODELS_DIR; `fallback` is what happens without it.
    """

    name: str
    job: str
    licence: str
    repository: str
    revision: str
    files: tuple[ModelFile, ...]
    fallback: str
    subfolder: str = ""
    needs_torch: bool = False

    @property
    def size_bytes(self) -> int:
        return sum(file.size_bytes for file in self.files)


YUNET = Model(
    name="YuNet",
    job="finds faces",
    licence="MIT",
    repository="opencv/face_detection_yunet",
    revision="main",
    files=(
        ModelFile(
            "face_detection_yunet_2023mar.onnx",
            232_589,
            "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
        ),
    ),
    fallback="Faces were found by the built-in detector",
)
DINOV2 = Model(
    name="DINOv2",
    job="finds an object's extent",
    licence="Apache-2.0",
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files=(
        ModelFile(
            "model.safetensors",
            88_249_960,
            "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        ),
        ModelFile("config.json", 547, "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d"),
    ),
    fallback="The masks are rough",
    subfolder="dinov2-small",
    needs_torch=True,
)
SAM = Model(
    name="SAM 2.1",
    job="finds an object's edges",
    licence="Apache-2.0",
    repository="facebook/sam2.1-hiera-tiny",
    revision="de431c4043854a71d8101e17995dfe596bf101a5",
    files=(
        ModelFile(
            "model.safetensors",
            155_908_064,
            "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
        ),
        ModelFile("config.json", 5695, "860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce"),
    ),
    fallback="The masks are rough",
    subfolder="sam2.1-hiera-tiny",
    needs_torch=True,
)
MODELS = (YUNET, DINOV2, SAM)
