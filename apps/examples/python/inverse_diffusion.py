"""Recovers a diffusion field from noisy temperatures by gradient descent, and draws inverse_diffusion.png."""

import matplotlib.pyplot as plt
import pygraphsolve as gs
import torch

device = "cuda" if torch.cuda.is_available() else "cpu"
grid = gs.Grid(cells=[64, 64])
x, y = (torch.tensor(coordinate, device=device) for coordinate in grid.centres())


def disc(centre_x: float, centre_y: float, radius: float) -> torch.Tensor:
    return torch.sigmoid(80 * (radius - torch.hypot(x - centre_x, y - centre_y)))


true_field = torch.exp(1.5 * disc(0.35, 0.6, 0.17) - 1.2 * disc(0.68, 0.33, 0.14))
heaters = torch.stack([disc(at_x, at_y, 0.08) for at_x in (0.15, 0.85) for at_y in (0.15, 0.85)])
solver = gs.Solver(grid)


def temperatures(diffusion: torch.Tensor) -> torch.Tensor:
    solver.update(diffusion=diffusion)
    return solver.solve(heaters).x


torch.manual_seed(0)
measured = temperatures(true_field) * (1 + 0.01 * torch.randn_like(heaters))

log_field = torch.zeros_like(x, requires_grad=True)
optimiser = torch.optim.Adam([log_field], lr=0.05)
misfits = []
for _ in range(300):
    optimiser.zero_grad()
    misfit = (temperatures(log_field.exp()) - measured).square().sum() / measured.square().sum()
    # A penalty on the total variation keeps the noise out of the field, and leaves its edges sharp.
    variation = log_field.diff(dim=0).abs().mean() + log_field.diff(dim=1).abs().mean()
    (misfit + 1e-3 * variation).backward()
    optimiser.step()
    misfits.append(misfit.sqrt().item())

field = log_field.detach().exp()
error = ((field - true_field).norm() / true_field.norm()).item()
print(f"misfit {misfits[0]:.3f} at first and {misfits[-1]:.3f} at last; the field's error is {error:.3f}")
assert error < 0.1

figure, axes = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
for panel, title, values in zip(axes, ("True diffusion", "Recovered"), (true_field, field), strict=False):
    image = panel.imshow(values.cpu(), origin="lower", extent=(0, 1, 0, 1), norm="log", vmin=0.25, vmax=5)
    panel.set_title(title)
figure.colorbar(image, ax=axes[:2])
axes[2].semilogy(misfits)
axes[2].set(title="Relative misfit", xlabel="step")
figure.savefig("inverse_diffusion.png", dpi=80)
