# One address for browsers and other clients that take no list. It follows the pod that is ready.
apiVersion: v1
kind: Service
metadata:
  name: tuner-leader
spec:
  selector: {app.kubernetes.io/name: tuner, app.kubernetes.io/component: oracle}
  ports:
    - {name: oracle, port: 50051, targetPort: oracle}
