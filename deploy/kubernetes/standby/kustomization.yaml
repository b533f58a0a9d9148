# Two oracles on your PostgreSQL and your bucket, of which one leads. It needs a Secret `tuner-storage` with their
# variables: TUNER_DATABASE, PGPASSWORD, TUNER_ARTIFACTS and the AWS_ ones. With `tls`, list this after it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
  - leader.yaml

patches:
  - patch: |
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: tuner-oracle}
      spec:
        replicas: 2
        # Only the leader is ready, so neither pod may wait for the other. Delete them in turn to update them.
        podManagementPolicy: Parallel
        updateStrategy: {type: OnDelete}
        volumeClaimTemplates: null
        template:
          spec:
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  - topologyKey: kubernetes.io/hostname
                    labelSelector:
                      matchLabels: {app.kubernetes.io/name: tuner, app.kubernetes.io/component: oracle}
            containers:
              - name: oracle
                envFrom:
                  - secretRef: {name: tuner-storage}
                readinessProbe: {periodSeconds: 2}
            volumes:
              - {name: data, emptyDir: {}}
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
                  - {name: TUNER_ORACLE, value: "tuner-oracle-0.tuner-oracle:50051,tuner-oracle-1.tuner-oracle:50051"}
