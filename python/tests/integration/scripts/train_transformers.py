"""An ordinary Transformers script, with a BERT so small that it needs no download."""

import argparse

import torch
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments, set_seed

parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.003)
parser.add_argument("--epochs", type=int, default=4)
parser.add_argument("--eval-steps", type=int, help="evaluate this often, and not after each epoch")
parser.add_argument("--out", default="out")
args = parser.parse_args()

set_seed(0)
rows = [{"input_ids": tokens, "labels": int(tokens.sum() > 76)} for tokens in torch.randint(20, (340, 8))]
config = BertConfig(vocab_size=20, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)

trainer = Trainer(
    BertForSequenceClassification(config),
    TrainingArguments(
        args.out,
        learning_rate=args.lr,
        num_train_epochs=args.epochs,
        per_device_train_batch_size=16,
        per_device_eval_batch_size=32,
        eval_strategy="steps" if args.eval_steps else "epoch",
        eval_steps=args.eval_steps,
        logging_steps=10,
    ),
    train_dataset=rows[:240],
    eval_dataset=rows[240:],
    compute_metrics=lambda result: {"accuracy": (result.predictions.argmax(1) == result.label_ids).mean()},
)
trainer.train()
trainer.save_state()
