"""An ordinary Lightning script."""

import argparse

import lightning
import torch
from lightning.pytorch.callbacks import TQDMProgressBar
from lightning.pytorch.loggers import CSVLogger
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Classifier(lightning.LightningModule):
    def __init__(self, lr):
        super().__init__()
        self.save_hyperparameters()
        self.layers = nn.Sequential(nn.Linear(8, 16), nn.ReLU(), nn.Linear(16, 2))

    def training_step(self, batch):
        x, y = batch
        loss = nn.functional.cross_entropy(self.layers(x), y)
        self.log("train_loss", loss, prog_bar=True)
        return loss

    def validation_step(self, batch):
        x, y = batch
        logits = self.layers(x)
        self.log("val_loss", nn.functional.cross_entropy(logits, y), prog_bar=True)
        self.log("val_acc", (logits.argmax(1) == y).float().mean(), prog_bar=True)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), self.hparams.lr)


parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.5)
parser.add_argument("--epochs", type=int, default=5)
parser.add_argument("--batch-size", type=int, default=150)
parser.add_argument("--tqdm", action="store_true", help="the bar that Lightning draws where `rich` is not installed")
parser.add_argument("--out", default="out")
args = parser.parse_args()

lightning.seed_everything(0)
x = torch.randn(1200, 8)
y = (x[:, 0] + x[:, 1] * x[:, 2] > 0).long()

trainer = lightning.Trainer(
    max_epochs=args.epochs,
    logger=CSVLogger(args.out, name="", version=""),
    log_every_n_steps=4,
    callbacks=[TQDMProgressBar()] if args.tqdm else [],
)
trainer.fit(
    Classifier(args.lr),
    DataLoader(TensorDataset(x[:900], y[:900]), args.batch_size),
    DataLoader(TensorDataset(x[900:], y[900:]), args.batch_size),
)
