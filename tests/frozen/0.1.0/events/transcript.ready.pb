"
acmekkkkkkkkkkkkkkkk 