from django.dispatch import Signal

# Sent with `person_ids`, in the transaction that deactivates them.
people_deactivated = Signal()
