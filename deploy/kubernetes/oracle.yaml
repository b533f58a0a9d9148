apiVersion: v1
kind: Service
metadata:
  name: tuner-oracle
spec:
  clusterIP: None
  # An oracle with a full disk is not ready, but still answers queries, and there is no other to turn to.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: tuner, app.kubernetes.io/component: oracle}
  ports:
    - {name: oracle, port: 50051, targetPort: oracle}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tuner-oracle
spec:
  serviceName: tuner-oracle
  # Without the component `standby`, a second replica would be another oracle, with other studies.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: tuner, app.kubernetes.io/component: oracle}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tuner, app.kubernetes.io/component: oracle}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: oracle
          image: tuner
          command: [oracle-server]
          env:
            - {name: TUNER_LISTEN, value: "0.0.0.0:50051"}
            - {name: TUNER_DIR, value: /var/lib/tuner}
            - {name: TUNER_TOKEN_FILE, value: /etc/tuner/token/token}
            - {name: TUNER_LOG_FORMAT, value: json}
          ports:
            - {name: oracle, containerPort: 50051}
          startupProbe:
            tcpSocket: {port: oracle}
            periodSeconds: 2
            failureThreshold: 300
          # Not /healthz, which fails on a standby, and while the disk is full: a restart frees no space.
          livenessProbe:
            tcpSocket: {port: oracle}
            periodSeconds: 20
          readinessProbe:
            httpGet: {path: /healthz, port: oracle}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/tuner}
            - {name: token, mountPath: /etc/tuner/token, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: token, secret: {secretName: tuner-token, defaultMode: 0440}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    # Use a class of block storage: SQLite's write-ahead log does not work over NFS.
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
