import json

import settings

print("start")
json.loads(settings.read())
