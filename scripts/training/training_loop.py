"""The optimization loop that all the networks share. It needs PyTorch, which fontnet does not."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import nn

_REPORT_SECONDS = 30
_WARMUP_STEPS = 100
_DECAY_FRACTION = 0.6
"""The learning rates fall linearly over this last fraction of the run."""
_MOMENTUM, _WEIGHT_DECAY = 0.93, 0.03


def read_completed_steps(checkpoint_path: Path) -> int:
    return int(torch.load(checkpoint_path)["step"]) if checkpoint_path.exists() else 0


def train_model(
    model: nn.Module,
    hidden_weights: Sequence[torch.Tensor],
    compute_loss: Callable[[], torch.Tensor],
    step_count: int,
    checkpoint_path: Path,
    save_model: Callable[[], None],
    max_seconds: float = math.inf,
    adam_rate: float = 0.003,
    muon_rate: float = 0.02,
) -> None:
    """Optimize `hidden_weights` with Muon and the other parameters with AdamW.

    Training resumes from `checkpoint_path` if it exists. The learning rate schedule ends after
    `step_count` steps or `max_seconds`, whichever is sooner, and then `save_model` is called.
    """
    hidden_ids = set(map(id, hidden_weights))
    others = [parameter for parameter in model.parameters() if id(parameter) not in hidden_ids]
    adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY, fused=True)
    momenta, step = [*map(torch.zeros_like, hidden_weights)], 0
    if checkpoint_path.exists():
        state = torch.load(checkpoint_path)
        model.load_state_dict(state["model"])
        adam.load_state_dict(state["adam"])
        momenta, step = state["momenta"], state["step"]
    losses, start_time, progress = [], time.monotonic(), step / step_count
    report_time = _REPORT_SECONDS
    while progress < 1:
        step += 1
        elapsed = time.monotonic() - start_time
        progress = max(step / step_count, elapsed / max_seconds)
        rate_factor = min(step / _WARMUP_STEPS, 1, max(0, 1 - progress) / _DECAY_FRACTION + 0.01)
        model.zero_grad()
        loss = compute_loss()
        loss.backward()
        adam.param_groups[0]["lr"] = adam_rate * rate_factor
        adam.step()
        for weight, momentum in zip(hidden_weights, momenta, strict=True):
            _apply_muon_step(weight, momentum, muon_rate * rate_factor)
        losses.append(loss.detach())
        if elapsed > report_time or progress >= 1:
            report_time += _REPORT_SECONDS
            mean_loss = torch.stack(losses).mean().item()
            print(f"step {step}: loss {mean_loss:.3f}, {elapsed:.0f} s", flush=True)
            losses.clear()
            state = {"model": model.state_dict(), "adam": adam.state_dict()}
            torch.save(state | {"momenta": momenta, "step": step}, checkpoint_path)
    save_model()


def _apply_muon_step(weight: torch.Tensor, momentum: torch.Tensor, rate: float) -> None:
    """Muon (Jordan et al., 2024): Nesterov momentum, orthogonalized by Newton-Schulz iteration."""
    momentum.mul_(_MOMENTUM).add_(weight.grad)
    update = weight.grad.add(momentum, alpha=_MOMENTUM).reshape(len(weight), -1)
    update /= update.norm() + 1e-7
    for _ in range(4):
        gram = update @ update.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        update = torch.addmm(update, polynomial, update, beta=3.4445)
    weight.data.mul_(1 - _WEIGHT_DECAY * rate).sub_(update.reshape(weight.shape), alpha=rate)
