"""An ordinary Hydra script, which also notes its configuration and its output folder in `seen/`."""

import json
import logging
import uuid
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf


@hydra.main(config_path=".", config_name="train_hydra", version_base=None)
def main(config):
    for epoch in range(1, 4):
        loss = abs(config.optimizer.shift) + 1 / sum(config.model.hidden) / (config.model.depth or 5) / epoch
        logging.getLogger("train").info(f"epoch {epoch}: val_loss={loss}")
    seen = {"config": OmegaConf.to_container(config), "folder": HydraConfig.get().runtime.output_dir}
    Path("seen").mkdir(exist_ok=True)
    Path(f"seen/{uuid.uuid4()}.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    main()
