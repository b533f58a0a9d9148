"""A slow loop that reports through tensorboardX with its default settings."""

import sys
import time

from tensorboardX import SummaryWriter

with SummaryWriter(sys.argv[1]) as writer:
    for epoch in range(1, 5):
        time.sleep(1)
        writer.add_scalar("val_loss", 1 / epoch, epoch)
