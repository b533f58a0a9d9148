apiVersion: v1
kind: Namespace
metadata:
  name: tuner
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
