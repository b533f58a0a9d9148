# Workers wait for their study, and exit when it ends. For another study, copy this Job under another name.
apiVersion: batch/v1
kind: Job
metadata:
  name: tuner-workers
spec:
  # Without `completions`, pods are replaced until one succeeds, which means that the study has finished.
  parallelism: 4
  backoffLimit: 10
  podFailurePolicy:
    rules:
      # Preemption, draining and the like are nobody's failure.
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
      - {action: Ignore, onExitCodes: {operator: In, values: [75]}}
      # Bad arguments do not get better.
      - {action: FailJob, onExitCodes: {operator: In, values: [2]}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tuner, app.kubernetes.io/component: worker}
    spec:
      restartPolicy: Never
      # The study's `train.grace`, and then up to 20 seconds to hand the last checkpoint over.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      enableServiceLinks: false
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: tuner-cuda
          command: [tuner-worker]
          env:
            - {name: TUNER_STUDY, value: digits}
            - {name: TUNER_ORACLE, value: "tuner-oracle:50051"}
            - {name: TUNER_DIR, value: /var/lib/tuner}
            - {name: TUNER_TOKEN_FILE, value: /etc/tuner/token/token}
            - {name: TUNER_LOG_FORMAT, value: json}
            # With status 0, a stopped worker would count as a success, and no pod would be replaced again.
            - {name: TUNER_STOP_STATUS, value: "75"}
          resources:
            requests: {cpu: "2", memory: 8Gi}
            limits: {memory: 16Gi, nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/tuner}
            - {name: token, mountPath: /etc/tuner/token, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            # PyTorch's data loaders need more than a container's 64 MiB.
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: token, secret: {secretName: tuner-token, defaultMode: 0440}}
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory}}
