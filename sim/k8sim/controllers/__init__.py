"""One controller a file, each as kube-controller-manager runs it."""
