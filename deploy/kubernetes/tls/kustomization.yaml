# TLS between the workers and the oracle. It needs a Secret `tuner-tls` as cert-manager makes them: `tls.crt` and
# `tls.key` for the name `tuner-oracle`, and `ca.crt`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - patch: |
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: tuner-oracle}
      spec:
        template:
          spec:
            containers:
              - name: oracle
                env:
                  - {name: TUNER_TLS_CERT, value: /etc/tuner/tls/tls.crt}
                  - {name: TUNER_TLS_KEY, value: /etc/tuner/tls/tls.key}
                readinessProbe:
                  httpGet: {scheme: HTTPS}
                volumeMounts:
                  - {name: tls, mountPath: /etc/tuner/tls, readOnly: true}
            volumes:
              - {name: tls, secret: {secretName: tuner-tls, defaultMode: 0440}}
  - patch: |
      apiVersion: batch/v1
      kind: Job
      metadata: {name: tuner-workers}
      spec:
        template:
          spec:
            containers:
              - name: worker
                env:
                  - {name: TUNER_ORACLE, value: "https://tuner-oracle:50051"}
                  - {name: TUNER_TLS_CA, value: /etc/tuner/tls/ca.crt}
                volumeMounts:
                  - {name: tls, mountPath: /etc/tuner/tls, readOnly: true}
            volumes:
              - {name: tls, secret: {secretName: tuner-tls, items: [{key: ca.crt, path: ca.crt}]}}
