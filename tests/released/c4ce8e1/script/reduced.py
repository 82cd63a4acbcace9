import json
import settings
json.loads(settings.read())
