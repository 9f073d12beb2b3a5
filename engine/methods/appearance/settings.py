"""What a user can change about `appearance`. The defaults are the paper's, where it gives one."""

from pydantic import Field

from engine.methods.settings import MethodSettings

PAPER_PIXELS = 360 * 240


class AppearanceSettings(MethodSettings):
    picture_pixels: int = Field(
        default=180 * 120,
        ge=90 * 60,
        le=PAPER_PIXELS,
        description="How many pixels the picture is scaled to.",
    )
    patch_px: int = Field(
        default=128, ge=48, le=240, description="The patch's side, in pixels of a 360×240 picture."
    )
    dependent_bases: int = Field(
        default=2, ge=1, le=4, description="How many audio-visual bases are learned."
    )
    independent_bases: int = Field(
        default=3, ge=1, le=12, description="How many purely visual bases are learned."
    )
    iterations: int = Field(
        default=10, ge=1, le=30, description="How many rounds follow once the patches align."
    )
    starts: int = Field(
        default=3, ge=1, le=8, description="How many moving patches are aligned; the sound chooses one."
    )
    search_share: float = Field(
        default=0.2, ge=0.05, le=0.5, description="How far a round may move a patch, as a share of its side."
    )
    rotation: bool = Field(default=True, description="Whether a patch may turn as well as move.")
    kernel_width: float = Field(
        default=0.6,
        ge=0.1,
        le=3,
        description="The Parzen kernel's σ, where coefficients start with a σ of 1.",
    )
    lambda_visual: float = Field(
        default=0.01, ge=0, le=10, description="λ₁, the cost of the visual projections' size."
    )
    lambda_audio: float = Field(
        default=0.01, ge=0, le=10, description="λ₂, the cost of the audio projections' size."
    )
    lambda_autocorrelation: float = Field(
        default=0.0001,
        ge=0,
        le=10,
        description="λ₃, the cost of weight on patterns that the patches hardly hold.",
    )
