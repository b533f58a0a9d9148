# An oracle, and a Job of GPU workers for one study. First make the token, which git ignores:
#
#     mkdir -m 700 secrets && openssl rand -hex 32 >secrets/token
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: tuner

resources:
  - namespace.yaml
  - oracle.yaml
  - workers.yaml

# components: [tls, standby]

# Where you have pushed the images of ../docker.
images:
  - {name: tuner, newName: registry.example.com/tuner, newTag: 0.1.0}
  - {name: tuner-cuda, newName: registry.example.com/tuner-cuda, newTag: 0.1.0}

secretGenerator:
  - name: tuner-token
    files: [secrets/token]
    # A Job cannot be edited, so the name that it mounts must not change with the token.
    options: {disableNameSuffixHash: true}
