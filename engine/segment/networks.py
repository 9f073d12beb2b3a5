"""DINOv2 and SAM 2.1, from and to NumPy. No other file imports torch."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import transformers

from engine.segment.extent import Patches
from engine.segment.prompts import PADDING, Prompt

PATCH_PX = 14
PATCHES = 700
_IMAGENET_MEAN, _IMAGENET_DEVIATION = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], np.float32)
_PROMPTS_AT_ONCE = 4  # each takes 40 MB at 1024 pixels


class Dino:
    def __init__(self, folder: Path) -> None:
        self._model = _loaded(transformers.Dinov2Model, folder, attn_implementation="eager")

    @torch.inference_mode()
    def patches(self, rgb: np.ndarray) -> Patches:
        columns = min(max(round((PATCHES * rgb.shape[1] / rgb.shape[0]) ** 0.5), 2), PATCHES // 2)
        rows = round(PATCHES / columns)
        pixels = normalized(rgb, (PATCH_PX * columns, PATCH_PX * rows)).to(self._model.device)
        with _half_precision():
            output = self._model(pixels, output_attentions=True)
        features = torch.nn.functional.normalize(output.last_hidden_state[0, 1:].float(), dim=1)
        attention = output.attentions[-1][0, :, 0, 1:].float().mean(0)
        return Patches(
            features.cpu().numpy().reshape(rows, columns, -1), attention.cpu().numpy().reshape(rows, -1)
        )


class Sam:
    """SAM for pictures stretched to a square of `side_px`. It was trained at 1024, and cost goes by area."""

    def __init__(self, folder: Path, side_px: int) -> None:
        transformers.logging.set_verbosity_error()  # it warns that the checkpoint also holds a video tracker
        config = transformers.Sam2Config.from_pretrained(folder)
        config.prompt_encoder_config.image_size = self._side_px = side_px
        config.vision_config.backbone_feature_sizes = [[side_px // stride] * 2 for stride in (4, 8, 16)]
        self._folder, self._model = folder, _loaded(transformers.Sam2Model, folder, config=config)

    def at_size(self, side_px: int) -> Sam:
        """The same network for another square, with no second copy of the weights."""
        other = Sam(self._folder, side_px)
        other._model.load_state_dict(self._model.state_dict(), assign=True)
        return other

    @torch.inference_mode()
    def embed(self, rgb: np.ndarray) -> Any:
        pixels = normalized(rgb, (self._side_px,) * 2).to(self._model.device)
        with _half_precision():
            return [level.float() for level in self._model.get_image_embeddings(pixels)]

    @torch.inference_mode()
    def decode(
        self, embedding: Any, prompts: Sequence[Prompt], hint: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Three masks for each prompt: (3P, S, S) logits, and the (3P,) IoUs that SAM expects of them.

        `hint` is the logits, at any size, of a mask to start from.
        """
        device, longest = self._model.device, max(map(len, prompts))
        padded = [[*prompt, *[(0, 0, PADDING)] * (longest - len(prompt))] for prompt in prompts]
        hints = None
        if hint is not None:
            hints = torch.from_numpy(cv2.resize(hint, (self._side_px // 4,) * 2))[None, None].to(device)
        logits, scores = [], []
        for batch in torch.tensor(padded, dtype=torch.float32, device=device).split(_PROMPTS_AT_ONCE):
            output = self._model(
                image_embeddings=embedding,
                input_points=batch[None, ..., :2] * self._side_px - 0.5,
                input_labels=batch[None, ..., 2].long(),
                input_masks=hints,
            )
            logits.append(output.pred_masks[0].flatten(0, 1).cpu().numpy())
            scores.append(output.iou_scores.flatten().cpu().numpy())
        return np.concatenate(logits), np.concatenate(scores)


def _half_precision() -> torch.autocast:
    """For the encoders, on a CPU that has bfloat16 instructions. On any other it would be slower."""
    is_native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast("cpu", torch.bfloat16, enabled=is_native, cache_enabled=False)


def _loaded(kind: Any, folder: Path, **options: Any) -> Any:
    transformers.logging.disable_progress_bar()
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    return kind.from_pretrained(folder, local_files_only=True, **options).to(device).eval()


def normalized(rgb: np.ndarray, size_px: tuple[int, int]) -> torch.Tensor:
    shrinks = size_px[0] * size_px[1] < rgb.shape[0] * rgb.shape[1]
    resized = cv2.resize(rgb, size_px, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
    pixels = (resized / np.float32(255) - _IMAGENET_MEAN) / _IMAGENET_DEVIATION
    return torch.from_numpy(pixels).permute(2, 0, 1)[None]
