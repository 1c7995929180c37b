:
acmekkkkkkkkkkkkkkkk 